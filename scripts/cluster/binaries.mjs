import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';

const INSTALL = `Install them with:
  micromamba create -y -p .cache/k8s -c conda-forge kubernetes-server kubernetes-client etcd
  export K8S_BIN="$PWD/.cache/k8s/bin"`;

/** Finds the three programs in K8S_BIN, or else on PATH. Throws with the install command when one is missing. */
export function findBinaries(env = process.env) {
  const [apiserver, kubectl, etcd] = findAll(['kube-apiserver', 'kubectl', 'etcd'], env);
  return { apiserver, kubectl, etcd };
}

/** The same for one more program of Kubernetes. */
export function findBinary(name, env = process.env) {
  return findAll([name], env)[0];
}

function findAll(names, env) {
  const folders = env.K8S_BIN ? [env.K8S_BIN] : (env.PATH ?? '').split(delimiter);
  const paths = names.map((name) => folders.map((folder) => join(folder, name)).find(isExecutable));
  const missing = names.filter((_, index) => !paths[index]);
  if (missing.length > 0) {
    throw new Error(`Not found ${env.K8S_BIN ? 'in K8S_BIN' : 'on PATH'}: ${missing.join(', ')}. ${INSTALL}`);
  }
  return paths;
}

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
