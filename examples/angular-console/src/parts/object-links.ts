import { ChangeDetectionStrategy, Component, input } from '@angular/core';
import { RouterLink, RouterLinkActive } from '@angular/router';
import type { ObjectMeta, Scope } from 'krm-rx';
import { injectCollection, injectKrm, injectQuery } from 'krm-rx/angular';

/** A live list of one kind's objects, each a link to its editor. */
@Component({
  selector: 'app-object-links',
  imports: [RouterLink, RouterLinkActive],
  changeDetection: ChangeDetectionStrategy.OnPush,
  host: { role: 'navigation', 'aria-label': 'Objects' },
  template: `
    @if (newLink(); as text) {
      <a
        [routerLink]="['/', scope().resource]"
        routerLinkActive
        [routerLinkActiveOptions]="{ exact: true }"
        ariaCurrentWhenActive="page"
        >+ {{ text }}</a
      >
    }
    @for (object of sorted.objects(); track object.metadata.uid) {
      @let it = object.metadata;
      <a
        [routerLink]="['/', scope().resource, it.namespace, it.name]"
        routerLinkActive
        ariaCurrentWhenActive="page"
      >
        {{ it.name }}
        <small class="muted">{{ it.namespace }}</small>
        @if (hasDraft(it)) {
          <span class="badge busy">draft</span>
        }
      </a>
    } @empty {
      <p class="muted">
        {{ list.errors().at(0)?.error?.message ?? (sorted.synced() ? 'There are none.' : 'Loading…') }}
      </p>
    }
  `,
})
export class ObjectLinks {
  readonly scope = input.required<Scope>();
  /** The text of a link to the kind's create form. */
  readonly newLink = input<string>();
  protected readonly list = injectCollection(this.scope);
  protected readonly sorted = injectQuery(this.list);
  readonly #krm = injectKrm();

  protected hasDraft({ namespace, name }: Pick<ObjectMeta, 'namespace' | 'name'>): boolean {
    const { resource } = this.scope();
    return this.#krm
      .unsaved()
      .some((it) => it.resource === resource && it.namespace === namespace && it.name === name);
  }
}
