import { ChangeDetectionStrategy, Component, computed, input } from '@angular/core';
import { RouterLink, RouterLinkActive, RouterOutlet } from '@angular/router';
import type { Scope } from 'krm-rx';
import { injectCollection, injectKrm } from 'krm-rx/angular';

/** The objects of one kind, beside the editor of the chosen one. */
@Component({
  selector: 'app-object-list',
  imports: [RouterLink, RouterLinkActive, RouterOutlet],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    <nav aria-label="Objects">
      @for (link of links(); track link.uid) {
        <a [routerLink]="[link.namespace, link.name]" routerLinkActive ariaCurrentWhenActive="page">
          {{ link.name }}
          <small class="muted">{{ link.namespace }}</small>
          @if (link.unsaved) {
            <span class="badge busy">draft</span>
          }
        </a>
      } @empty {
        <p class="muted">
          {{
            list.errors().at(0)?.error?.message ??
              (list.status() === 'ready' ? 'There are none.' : 'Loading…')
          }}
        </p>
      }
    </nav>
    <div>
      <router-outlet />
      <p class="placeholder muted">Choose an object to edit.</p>
    </div>
  `,
})
export class ObjectList {
  readonly scope = input.required<Scope>();
  protected readonly list = injectCollection(this.scope);
  readonly #krm = injectKrm();

  protected readonly links = computed(() => {
    const drafts = this.#krm.unsaved().filter(({ resource }) => resource === this.scope().resource);
    return this.list
      .objects()
      .map(({ metadata: { uid, namespace = '', name } }) => {
        const unsaved = drafts.some((draft) => draft.namespace === namespace && draft.name === name);
        return { uid, namespace, name, unsaved };
      })
      .sort((a, b) => a.namespace.localeCompare(b.namespace) || a.name.localeCompare(b.name));
  });
}
