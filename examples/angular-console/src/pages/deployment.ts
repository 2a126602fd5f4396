import { ChangeDetectionStrategy, Component, input, signal } from '@angular/core';
import { FormArray, FormControl, FormGroup, ReactiveFormsModule } from '@angular/forms';
import { type KrmControlErrors, bindControl, injectEditor, keyedRows } from 'krm-rx/angular';
import { DEPLOYMENTS, type Deployment } from '../kinds';
import { Changes } from '../parts/changes';
import { DryRun } from '../parts/dry-run';
import { EditorFrame } from '../parts/editor-frame';
import { Rollout } from '../parts/rollout';
import { YamlPane } from '../parts/yaml-pane';

const text = () => new FormControl('', { nonNullable: true });
const rows = <Row extends FormGroup>(row: () => Row) => keyedRows(new FormArray<Row>([]), { row });
const variable = () => new FormGroup({ name: text(), value: text() });
const container = () => new FormGroup({ name: text(), image: text(), env: rows(variable) });

@Component({
  selector: 'app-deployment',
  imports: [Changes, DryRun, EditorFrame, ReactiveFormsModule, Rollout, YamlPane],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    <app-editor-frame [editor]="editor" [name]="name()" [namespace]="namespace()">
      <app-rollout ngProjectAs="aside" [deployment]="editor.server()" />
      <div class="columns">
        <section class="card">
          <label class="field">
            <span>Replicas</span>
            <input type="number" [formControl]="replicas" />
          </label>
          <p class="problem">{{ problemOf(replicas) }}</p>

          @for (container of containers.controls; track container) {
            @let fields = container.controls;
            <fieldset>
              <legend>
                Container <b>{{ fields.name.value }}</b>
              </legend>
              <label class="field"><span>Image</span><input [formControl]="fields.image" /></label>
              <p class="problem">{{ problemOf(fields.image) }}</p>
              @for (row of fields.env.controls; track row) {
                <div class="field" [formGroup]="row">
                  <input formControlName="name" aria-label="Variable" placeholder="NAME" />
                  <input formControlName="value" [attr.aria-label]="'Value of ' + row.value.name" />
                  <button
                    class="plain"
                    [attr.aria-label]="'Remove ' + row.value.name"
                    (click)="fields.env.removeAt($index)"
                  >
                    ✕
                  </button>
                </div>
                <p class="problem">{{ problemOf(row.controls.name) ?? problemOf(row.controls.value) }}</p>
              }
              <button class="plain" (click)="fields.env.push(variable())">+ Add variable</button>
            </fieldset>
          }
        </section>
        <div>
          <app-yaml-pane [editor]="editor.editor()" (hasProblems)="yamlHasProblems.set($event)" />
          <app-changes [editor]="editor" [blocked]="yamlHasProblems()">
            <app-dry-run [editor]="editor" />
          </app-changes>
        </div>
      </div>
    </app-editor-frame>
  `,
})
export class DeploymentPage {
  readonly namespace = input.required<string>();
  readonly name = input.required<string>();
  readonly yamlHasProblems = signal(false);

  protected readonly editor = injectEditor<Deployment>(() => ({
    ...DEPLOYMENTS,
    namespace: this.namespace(),
    name: this.name(),
  }));
  protected readonly replicas = bindControl(
    this.editor,
    ['spec', 'replicas'],
    new FormControl<number | null>(null),
  );
  protected readonly containers = bindControl(
    this.editor,
    ['spec', 'template', 'spec', 'containers'],
    rows(container),
  );
  protected readonly variable = variable;

  protected problemOf({ errors }: { errors: KrmControlErrors | null }): string | undefined {
    return errors?.krmConflict ? 'Somebody else changed this too.' : errors?.krmRefused?.message;
  }
}
