import { execFile } from 'node:child_process';
import https from 'node:https';
import { inspect } from 'node:util';
import { expect, onTestFinished, vi } from 'vitest';
import { findBinaries } from '../../../scripts/cluster/binaries.mjs';
import { kubeconfigUpstream } from '../../../src/host/index.js';
import { sendUpstream } from '../../../src/host/shared/upstream.js';
import { selfSigned } from '../../host/support/certificates.js';
import { kubeconfigText, scratchFolder } from '../../host/support/files.js';
import { recordingServer, textOf } from '../../host/support/loopback.js';
import { connectProxy, socksProxy } from '../../host/support/tunnels.js';

export const SERVER = selfSigned('cluster');
export const CLIENT = selfSigned('client');

const PLUGIN = `#!/bin/sh
cat >/dev/null
printf %s "$KUBERNETES_EXEC_INFO" >"$(dirname "$0")/info.json"
printf '{"kind":"ExecCredential","apiVersion":"%s","status":%s}' "$1" "$STATUS"
exit "\${2:-0}"`;

/** A user's `exec` whose plugin reads all its input, records what it was told, and gives this status. */
export function plugin(status, { exitCode = '0', version = 'v1', ...more }: any = {}) {
  const apiVersion = `client.authentication.k8s.io/${version}`;
  const env = [{ name: 'STATUS', value: JSON.stringify(status) }];
  const interactiveMode = version === 'v1' ? 'IfAvailable' : undefined;
  return { apiVersion, command: './plugin.sh', args: [apiVersion, exitCode], env, interactiveMode, ...more };
}

/**
 * Gives one kubeconfig to kubectl and to `kubeconfigUpstream`. Its server answers with the credentials that it
 * was shown, which tells more than an API server's verdict. No error of ours may hold the secret, "hunter2".
 */
export async function oracle() {
  const tls = https.createServer({ ...SERVER, requestCert: true, rejectUnauthorized: false });
  const answer = ({ headers, socket }, response) => {
    const certificate = socket.getPeerCertificate().subject?.CN;
    response.end(JSON.stringify({ certificate, authorization: headers.authorization }));
  };
  const { url } = await recordingServer(answer, tls, 'https');
  const folder = scratchFolder();
  folder.write('ca.crt', SERVER.cert);
  folder.write('client.crt', CLIENT.cert);
  folder.write('client.key', CLIENT.key);
  folder.write('token', 'from-file\n');
  folder.write('empty', '');
  folder.write('plugin.sh', PLUGIN, 0o700);
  const tunnels: string[] = [];
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, '');

  function result(text: string | undefined) {
    const via = tunnels.splice(0).at(-1);
    return text === undefined ? 'fails' : { ...JSON.parse(text), ...(via && { via }) };
  }

  async function byKubectl(file) {
    const args = [`--kubeconfig=${file}`, `--cache-dir=${folder.path}`, 'get', '--raw', '/version'];
    const text = await new Promise<string | undefined>((resolve) =>
      execFile(findBinaries().kubectl, args, (error, out) => resolve(error ? undefined : out)).stdin.end(),
    );
    return result(text);
  }

  async function byUs(file) {
    try {
      const request = { method: 'GET', path: '/version', headers: {} } as const;
      const { body } = await sendUpstream(await kubeconfigUpstream({ file }), request, { as: 'host' });
      return result(await textOf(body));
    } catch (error) {
      expect(inspect(error, { depth: null })).not.toContain('hunter2');
      return result(undefined);
    }
  }

  return {
    url,
    folder,
    byKubectl,
    byUs,
    proxies: { http: await connectProxy(url, tunnels), socks: await socksProxy(url, tunnels) },
    /** Writes a kubeconfig that has these differences from a plain one, and returns its path. */
    write({ cluster = {}, user = { token: 'plain' } as object, edit = (config) => config }: any) {
      const config = JSON.parse(
        kubeconfigText({ server: url, 'certificate-authority': 'ca.crt', ...cluster }, user),
      );
      const edited = edit(config) ?? config;
      return folder.write('config', typeof edited === 'string' ? edited : JSON.stringify(edited));
    },
  };
}
