/** What `--help` prints. */
export const HELP = `Usage: krm-rx serve (--demo | --kubeconfig FILE) [options]

Serves a cluster and your page from one origin on 127.0.0.1, for development.

Cluster:
  --demo             An in-memory cluster, with objects whose status keeps moving
  --pods N           With --demo: Pods beside those of the Deployments (default 12)
  --kubeconfig FILE  A real cluster, reached as the identity in this file
  --context NAME     With --kubeconfig: the context (default: the file's current one)

Options:
  --port N           The port, or 0 for any free one (default 8001)
  --www DIR          Serve the files of this folder at /
  --native-secrets   Forward Secrets at /k8s, with their values
  -h, --help         Print this text

Paths:
  /k8s                 The Kubernetes API, with conditional writes only
  /resource-stream/v1  The gateway: projected streams and saves
  /demo                With --demo: faults on request
`;
