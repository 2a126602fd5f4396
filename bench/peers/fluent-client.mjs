export { GenericKind, K8s, WatchEvent } from 'kubernetes-fluent-client';
