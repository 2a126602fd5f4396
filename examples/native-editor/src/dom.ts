// Everything that the page shows goes through `textContent` or an input's value, so it is never read as HTML.

/** The colour of a message or a field. The style sheets define them. */
export type Tone = 'plain' | 'info' | 'good' | 'warn' | 'bad';

/** A few words and their colour. */
export type Remark = readonly [tone: Tone, text: string];

/** The element that a selector must match. */
export function find<E extends HTMLElement = HTMLElement>(selector: string, root: ParentNode = document): E {
  const element = root.querySelector<E>(selector);
  if (!element) throw new Error(`The page has no ${selector}.`);
  return element;
}

/** A copy of a `<template>`'s element. */
export function fromTemplate(selector: string): HTMLElement {
  return document.importNode(find('*', find<HTMLTemplateElement>(selector).content), true);
}

/** Leaves equal text alone, so that a selection survives and a screen reader does not repeat it. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Writes a remark into an element, and colours it or a `frame` around it. */
export function setRemark(element: HTMLElement, [tone, text]: Remark, frame = element): void {
  frame.dataset.tone = tone;
  setText(element, text);
}

/** Shows or hides an element. If it had the focus, `heir` gets it, so that a keyboard user keeps their place. */
export function setVisible(element: HTMLElement, visible: boolean, heir?: HTMLElement): void {
  if (!visible && element.contains(document.activeElement)) heir?.focus({ preventScroll: true });
  element.hidden = !visible;
}

/** Marks a button as unable to act. Unlike `disabled`, this lets it keep the focus. */
export function setEnabled(button: HTMLElement, enabled: boolean): void {
  button.setAttribute('aria-disabled', String(!enabled));
}

/** Runs `action` when a button is pressed while it is enabled. It replaces the button's previous action. */
export function onPress(button: HTMLElement, action: () => unknown): void {
  button.onclick = () => {
    if (button.getAttribute('aria-disabled') !== 'true') action();
  };
}
