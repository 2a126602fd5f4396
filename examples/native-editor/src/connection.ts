import type { ConnectionState, LiveResourceStore } from 'krm-rx';
import { type Remark, find, onPress, setRemark, setVisible } from './dom.js';

const LABELS: Record<ConnectionState['status'], Remark> = {
  connecting: ['info', 'Connecting'],
  syncing: ['info', 'Syncing'],
  live: ['good', 'Live'],
  retrying: ['warn', 'Reconnecting'],
  terminal: ['bad', 'Stopped'],
  closed: ['plain', 'Disconnected'],
};

/** The state of the watch, with Disconnect and Reconnect. A closed store stays closed, so that takes a `reload`. */
export function showConnection(store: LiveResourceStore, reload: () => void): void {
  const [badge, reconnect, disconnect] = [find('#connection'), find('#reconnect'), find('#disconnect')];
  onPress(reconnect, () => (store.connection.status === 'closed' ? reload() : store.reconnect()));
  onPress(disconnect, () => store.close());

  store.connection$.subscribe((connection) => {
    setRemark(badge, LABELS[connection.status]);
    badge.title = 'error' in connection ? connection.error.message : '';
    setVisible(reconnect, ['terminal', 'closed'].includes(connection.status), disconnect);
    setVisible(disconnect, connection.status !== 'closed', reconnect);
  });
}
