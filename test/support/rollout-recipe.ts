import { type Observable, filter, map, of, switchMap, take, timeout } from 'rxjs';
import { type Editor, commit } from '../../src/index.js';

interface Deployment {
  metadata: { generation?: number };
  spec: { replicas: number };
  status?: {
    observedGeneration?: number;
    replicas?: number;
    updatedReplicas?: number;
    availableReplicas?: number;
  };
}

function rolledOut({ spec, status = {} }: Deployment, generation: number): boolean {
  const { observedGeneration = 0, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status;
  const counts = [replicas, updatedReplicas, availableReplicas];
  return observedGeneration >= generation && counts.every((count) => count === spec.replicas);
}

export function saveAndRollOut(editor: Editor<Deployment>): Observable<string> {
  return commit(editor).pipe(
    switchMap((outcome) => {
      const stored = 'object' in outcome ? outcome.object : undefined;
      if (!stored) return of(outcome.type);
      const generation = stored.metadata.generation ?? 0;
      return editor.state$.pipe(
        filter(({ server, removed }) => removed !== undefined || rolledOut(server, generation)),
        map(({ removed }) => (removed ? 'unavailable' : 'rolled-out')),
        take(1),
        timeout({ first: 600_000, with: () => of('timed-out') }),
      );
    }),
  );
}
