import { generateKeyPairSync, sign } from 'node:crypto';

/** One DER value. */
function der(tag, ...parts) {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = content;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), content]);
}

const sequence = (...parts) => der(0x30, ...parts);
const oid = (hex) => der(0x06, Buffer.from(hex, 'hex'));

/** A self-signed certificate for 127.0.0.1, ::1 and cluster.test, with its key. Node can read certificates but not make them. */
export function selfSigned(commonName) {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const ed25519 = sequence(oid('2b6570'));
  const name = sequence(der(0x31, sequence(oid('550403'), der(0x0c, commonName))));
  const validity = sequence(der(0x17, '200101000000Z'), der(0x18, '99991231235959Z'));
  const address = sequence(
    oid('551d11'),
    der(
      0x04,
      sequence(der(0x87, [127, 0, 0, 1]), der(0x87, [...Array(15).fill(0), 1]), der(0x82, 'cluster.test')),
    ),
  );
  const [version3, serial] = [der(0xa0, der(0x02, [2])), der(0x02, [1])];
  const spki = publicKey.export({ type: 'spki', format: 'der' });
  const signed = sequence(
    version3,
    serial,
    ed25519,
    name,
    validity,
    name,
    spki,
    der(0xa3, sequence(address)),
  );
  const base64 = sequence(signed, ed25519, der(0x03, [0], sign(null, signed, privateKey))).toString('base64');
  return {
    cert: `-----BEGIN CERTIFICATE-----\n${base64.replace(/.{64}(?=.)/g, '$&\n')}\n-----END CERTIFICATE-----\n`,
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }) as string,
  };
}
