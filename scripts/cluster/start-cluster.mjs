import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findBinaries } from './binaries.mjs';
import { httpsFetch } from './https-fetch.mjs';
import { freePorts, startProgram } from './processes.mjs';

// Only the admin has rights from the start. The others have what a test binds to them.
const GROUPS = { admin: 'system:masters', alice: 'editors', bob: 'viewers', service: 'services' };

/**
 * Starts etcd and a kube-apiserver with RBAC on loopback, with no nodes and no controllers. `info` is plain
 * data: the URL, the CA, and a token and a kubeconfig file for each user.
 */
export async function startCluster({ apiserverFlags = [] } = {}) {
  const binaries = findBinaries();
  const folder = mkdtempSync(join(tmpdir(), 'krm-rx-cluster-'));
  const removeFolder = () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  const write = (name, text) => {
    writeFileSync(join(folder, name), text, { mode: 0o600 });
    return join(folder, name);
  };
  const [clientPort, peerPort, port] = await freePorts(3);
  const etcdURL = `http://127.0.0.1:${clientPort}`;
  const url = `https://127.0.0.1:${port}`;
  const caFile = join(folder, 'certs', 'apiserver.crt');
  const tokens = Object.fromEntries(Object.keys(GROUPS).map((user) => [user, randomUUID()]));
  const tokenLines = Object.entries(GROUPS).map(
    ([user, group]) => `${tokens[user]},${user},${user},${group}\n`,
  );
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const keyFile = write('service-account.key', privateKey.export({ type: 'pkcs1', format: 'pem' }));

  const flags = [
    `--etcd-servers=${etcdURL}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${port}`,
    '--endpoint-reconciler-type=none',
    `--cert-dir=${join(folder, 'certs')}`,
    `--service-account-key-file=${keyFile}`,
    `--service-account-signing-key-file=${keyFile}`,
    `--service-account-issuer=${url}`,
    '--service-cluster-ip-range=10.0.0.0/24',
    `--token-auth-file=${write('tokens.csv', tokenLines.join(''))}`,
    '--authorization-mode=RBAC',
    '--disable-admission-plugins=ServiceAccount',
    '--shutdown-watch-termination-grace-period=2s',
    ...apiserverFlags,
  ];
  const asAdmin = (path) => httpsFetch({ url, ca: readFileSync(caFile), token: tokens.admin })(path);
  const startApiserver = () =>
    startProgram(binaries.apiserver, flags, async () => {
      return (
        (await answers(() => asAdmin('/readyz'))) && answers(() => asAdmin('/api/v1/namespaces/default'))
      );
    });

  let etcd, apiserver;
  const stop = async () => {
    await apiserver?.stop();
    await etcd?.stop();
    process.off('exit', removeFolder);
    removeFolder();
  };
  try {
    etcd = await startEtcd(binaries.etcd, join(folder, 'etcd'), etcdURL, `http://127.0.0.1:${peerPort}`);
    apiserver = await startApiserver();
  } catch (error) {
    await stop();
    throw error;
  }
  process.once('exit', removeFolder);

  const ca = readFileSync(caFile, 'utf8');
  const kubeconfigs = Object.fromEntries(
    Object.keys(GROUPS).map((user) => [
      user,
      write(`${user}.kubeconfig`, kubeconfig(url, ca, user, tokens[user])),
    ]),
  );
  return {
    info: { url, ca, tokens, kubeconfigs, etcdURL, kubectl: binaries.kubectl },
    /** Kills the API server and starts it again on the same data. `whileDown` runs in between. */
    async restart(whileDown = () => {}) {
      await apiserver.stop();
      await whileDown();
      apiserver = await startApiserver();
    },
    stop,
  };
}

function startEtcd(path, dataFolder, clientURL, peerURL) {
  const flags = [
    `--data-dir=${dataFolder}`,
    `--listen-client-urls=${clientURL}`,
    `--advertise-client-urls=${clientURL}`,
    `--listen-peer-urls=${peerURL}`,
    `--initial-advertise-peer-urls=${peerURL}`,
    `--initial-cluster=default=${peerURL}`,
  ];
  return startProgram(path, flags, () => answers(() => fetch(`${clientURL}/health`)));
}

async function answers(send) {
  try {
    const response = await send();
    await response.arrayBuffer();
    return response.ok;
  } catch {
    return false;
  }
}

// JSON is valid YAML, so kubectl reads this as it is.
function kubeconfig(server, ca, user, token) {
  const cluster = { server, 'certificate-authority-data': Buffer.from(ca).toString('base64') };
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'local', cluster }],
    users: [{ name: user, user: { token } }],
    contexts: [{ name: 'local', context: { cluster: 'local', user, namespace: 'default' } }],
    'current-context': 'local',
  };
  return JSON.stringify(config, null, 2);
}
