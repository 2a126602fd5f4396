import { openKubeconfig } from '../host/shared/kubeconfig.js';
import { type Upstream, sendUpstream } from '../host/shared/upstream.js';
import { rootCause } from './explain.js';

const FIRST_ANSWER_MS = 20_000;

/** The cluster of a kubeconfig, once it has answered. A fault is better told now than by an empty page. */
export async function reachCluster(file: string, context: string | undefined): Promise<Upstream> {
  const { upstream, signIn } = await openKubeconfig(file, context);
  // A plugin may wait for the person to sign in, which does not count against the cluster's time.
  await signIn().catch((error: unknown) => {
    throw new Error(`Cannot reach the cluster of ${file}: ${rootCause(error)}`);
  });
  const timeout = AbortSignal.timeout(FIRST_ANSWER_MS);
  const request = { method: 'GET', path: '/version', headers: { accept: 'application/json' } } as const;
  const { status, body } = await sendUpstream(upstream, request, { as: 'host' }, timeout).catch(
    (error: unknown) => {
      const reason = timeout.aborted ? `no answer within ${FIRST_ANSWER_MS / 1000} s` : rootCause(error);
      throw new Error(`Cannot reach the cluster of ${file}: ${reason}`);
    },
  );
  body.destroy();
  if (status === 401) throw new Error(`The cluster does not accept the credentials in ${file} (HTTP 401).`);
  // A 403 comes from a cluster too, whose RBAC may still allow what the page needs.
  if (status >= 400 && status !== 403)
    throw new Error(`The cluster of ${file} answers HTTP ${status} at /version.`);
  return upstream;
}
