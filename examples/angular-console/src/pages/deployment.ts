import { JsonPipe } from '@angular/common';
import { ChangeDetectionStrategy, Component, input, signal } from '@angular/core';
import { FormArray, FormControl, FormGroup, ReactiveFormsModule } from '@angular/forms';
import { type KrmControlErrors, bindControl, injectEditor, keyedRows } from 'krm-rx/angular';
import { DEPLOYMENTS, type Deployment } from '../kinds';
import { Changes } from '../parts/changes';
import { DeploymentActions } from '../parts/deployment-actions';
import { DeploymentPods } from '../parts/deployment-pods';
import { DryRun } from '../parts/dry-run';
import { EditorFrame } from '../parts/editor-frame';
import { MultilineText } from '../parts/multiline-text';
import { Rollout } from '../parts/rollout';
import { YamlPane } from '../parts/yaml-pane';

const text = () => new FormControl('', { nonNullable: true });
const rows = <Row extends FormGroup>(row: () => Row) => keyedRows(new FormArray<Row>([]), { row });
const variable = () =>
  new FormGroup({ name: text(), value: text(), valueFrom: new FormControl<object | null>(null) });
const container = () => new FormGroup({ name: text(), image: text(), env: rows(variable) });

@Component({
  selector: 'app-deployment',
  imports: [
    Changes,
    DeploymentActions,
    DeploymentPods,
    DryRun,
    EditorFrame,
    JsonPipe,
    MultilineText,
    ReactiveFormsModule,
    Rollout,
    YamlPane,
  ],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    <app-editor-frame [editor]="editor">
      <app-rollout ngProjectAs="aside" [deployment]="editor.server()" />
      <div class="columns">
        <div>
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
                    @if (row.value.valueFrom; as source) {
                      <code class="muted">from {{ source | json }}</code>
                    } @else {
                      <textarea
                        appMultiline
                        formControlName="value"
                        [attr.aria-label]="'Value of ' + row.value.name"
                      ></textarea>
                    }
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
          @if (editor.status() === 'ready' && editor.server(); as deployment) {
            <app-deployment-pods [deployment]="deployment">
              <app-deployment-actions [deployment]="deployment" />
            </app-deployment-pods>
          }
        </div>
        <div>
          <app-yaml-pane [editor]="editor" (unapplied)="yamlUnapplied.set($event)" />
          <app-changes [editor]="editor" [unapplied]="yamlUnapplied()">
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
  readonly yamlUnapplied = signal(false);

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
    return errors?.krmConflict
      ? 'Somebody else changed this too.'
      : (errors?.krmInput ?? errors?.krmRefused)?.message;
  }
}
