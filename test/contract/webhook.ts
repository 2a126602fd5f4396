import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { eventually } from '../cluster/support/cluster.js';

/** Has a real API server call one of the fake's admission hooks, as a mutating webhook on loopback. */
export async function installWebhook(cluster, namespace, hook) {
  // The certificate that the test server made for itself is valid for loopback, so the webhook shares it.
  const key = readFileSync(join(dirname(cluster.kubeconfigs.admin), 'certs', 'apiserver.key'));
  let active = false;
  const server = createServer({ key, cert: cluster.ca }, async (incoming, outgoing) => {
    const { request, ...head } = (await json(incoming)) as any;
    const response = { uid: request.uid, ...(active ? review(request, hook) : { allowed: true }) };
    active = true;
    outgoing.setHeader('content-type', 'application/json').end(JSON.stringify({ ...head, response }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const path = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations';
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const webhook = {
    name: 'hook.example.com',
    clientConfig: { url, caBundle: btoa(cluster.ca) },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['*'] }],
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds: 30,
  };
  await cluster.post(path, { metadata: { name: namespace }, webhooks: [webhook] });
  onTestFinished(async () => {
    await cluster.delete(`${path}/${namespace}`);
    server.close().closeAllConnections();
  });
  await eventually(async () => {
    await cluster.post(`/api/v1/namespaces/${namespace}/configmaps?dryRun=All`, {
      metadata: { name: 'probe' },
    });
    if (!active) throw new Error('The webhook is not in force yet.');
  });
}

function review({ operation, object, oldObject, dryRun }, hook) {
  const response: any = { allowed: true, warnings: [] };
  hook({
    operation: operation.toLowerCase(),
    object: object ?? oldObject,
    oldObject: oldObject ?? undefined,
    dryRun,
    warn: (text) => response.warnings.push(text),
    deny: (message, code = 403) => Object.assign(response, { allowed: false, status: { code, message } }),
  });
  if (!object || !response.allowed) return response;
  const patch = Object.entries(object).map(([key, value]) => ({ op: 'add', path: `/${key}`, value }));
  return {
    ...response,
    patchType: 'JSONPatch',
    patch: Buffer.from(JSON.stringify(patch)).toString('base64'),
  };
}
