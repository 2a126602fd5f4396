import { ChangeDetectionStrategy, Component, DestroyRef, computed, inject, input } from '@angular/core';
import { takeUntilDestroyed } from '@angular/core/rxjs-interop';
import { ActivatedRoute, Router } from '@angular/router';
import type { Resource } from 'krm-rx';
import type { InjectedNewObject } from 'krm-rx/angular';

/** Creates a new object of any kind, and opens its editor. */
@Component({
  selector: 'app-create-button',
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    <p class="problem" role="alert">{{ failure() }}</p>
    <button class="primary" [disabled]="isInvalid() || !draft().canSave()" (click)="create($event)">
      Create
    </button>
  `,
})
export class CreateButton<T extends Resource> {
  readonly draft = input.required<InjectedNewObject<T>>();
  readonly errors = input.required<readonly { kind: string }[]>();
  readonly #router = inject(Router);
  readonly #route = inject(ActivatedRoute);
  readonly #destroyRef = inject(DestroyRef);

  /** A refusal does not count: its reason may lie in another field, or may have passed. */
  protected readonly isInvalid = computed(() => this.errors().some(({ kind }) => kind !== 'krmRefused'));

  /** A refusal that names its fields is shown on those. */
  protected readonly failure = computed(() => {
    const outcome = this.draft().outcome();
    if (outcome?.type === 'unknown')
      return 'The answer was lost. If it was created, it will appear in the list.';
    return outcome?.type === 'refused' && !outcome.error.causes.some(({ path }) => path)
      ? outcome.error.message
      : '';
  });

  protected create(click: Event): void {
    // It is the form's submit button, so that Enter works too.
    click.preventDefault();
    const { namespace, name } = (this.draft().draft() as Resource).metadata ?? {};
    this.draft()
      .save()
      // The object is still created for somebody who leaves, but they are not brought back to it.
      .pipe(takeUntilDestroyed(this.#destroyRef))
      .subscribe(({ type }) => {
        if (type === 'saved') void this.#router.navigate([namespace, name], { relativeTo: this.#route });
      });
  }
}
