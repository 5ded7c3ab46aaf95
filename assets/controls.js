// Controls that are tied to a field of the view, by `bind` in components/widgets/controls.py.
//
// A person who uses a control holds it, until something else changes its field. While it is held, the field follows
// what is on the screen, and no reply from the server changes the control, however late that reply comes.
(() => {
  const tastemap = (window.tastemap ??= {});
  const TYPING_PAUSE = 400; // milliseconds without a key, after which typed text is taken
  const bindings = new Map(); // by the control's id
  const same = (one, other) => JSON.stringify(one ?? null) === JSON.stringify(other ?? null);

  // Of these kinds of control the page shows a newer value than Dash has yet been told.
  const ON_SCREEN = {
    TextInput: (input) => input.value,
    NumberInput: (input) => (input.value === "" ? null : Number(input.value)),
    Slider: (slider) => Number(slider.querySelector("[role=slider]").ariaValueNow),
  };

  function valueOf({ id, prop, held }) {
    const { type, props } = tastemap.component(id);
    return held && type in ON_SCREEN ? ON_SCREEN[type](document.getElementById(id)) : props[prop];
  }

  function hold(binding) {
    if (!("agreed" in binding)) binding.agreed = valueOf(binding);
    binding.held = true;
  }

  function release(binding) {
    clearTimeout(binding.timer);
    binding.held = false;
  }

  // Writes the control's value to its field, unless that is the value on which the two last agreed.
  function commit(binding) {
    clearTimeout(binding.timer);
    if (!tastemap.component(binding.id)) return release(binding);
    const [value, before] = [valueOf(binding), tastemap.get(binding.field)];
    if ("agreed" in binding && same(value, binding.agreed)) return;
    binding.agreed = value;
    const stored = binding.stored(value ?? null, before);
    if (stored !== undefined && !same(stored, before)) tastemap.set({ [binding.field]: stored }, binding);
    if (stored !== undefined && binding.shown && !(tastemap.component(binding.id).type in ON_SCREEN)) show(binding);
  }

  // A select empties itself when it is given choices that lack its value. That is nobody's choice.
  function hasDropped({ type, props }, value) {
    if (type !== "Select" || props.value != null || value == null) return false;
    return !props.data.flatMap((entry) => entry.items ?? entry).some((option) => (option.value ?? option) === value);
  }

  function changed(binding) {
    const component = tastemap.component(binding.id);
    if (!component || (!binding.held && "agreed" in binding && same(valueOf(binding), binding.agreed))) return;
    if (binding.shown && hasDropped(component, binding.agreed)) return show(binding);
    binding.held = true;
    clearTimeout(binding.timer);
    if (/Input$/.test(component.type)) binding.timer = setTimeout(() => commit(binding), TYPING_PAUSE);
    else commit(binding);
  }

  function show(binding) {
    if (!tastemap.component(binding.id)) return;
    const wanted = binding.shown(tastemap.get(binding.field));
    if (wanted === undefined || same(wanted, valueOf(binding))) return;
    release(binding);
    binding.agreed = wanted;
    window.dash_clientside.set_props(binding.id, { [binding.prop]: wanted });
  }

  // Gives the control's callback. It looks the value up, since the one that Dash hands over may be old by then.
  tastemap.bind = (binding) => {
    bindings.set(binding.id, binding);
    return () => changed(binding);
  };

  // Brings up to date the controls whose fields have changed.
  function follow() {
    for (const binding of bindings.values()) {
      if (!binding.shown) continue;
      if (binding.held) commit(binding);
      const wanted = binding.shown(tastemap.get(binding.field));
      if (!same(wanted, binding.followed) || !("followed" in binding)) show(binding);
      binding.followed = wanted;
    }
  }

  (window.dash_clientside ??= {}).controls = { follow };

  function bindingAt(element) {
    while (element && !bindings.has(element.id)) element = element.parentElement;
    return bindings.get(element?.id);
  }

  function use({ type, target }) {
    const binding = bindingAt(target);
    if (binding) hold(binding);
    if (binding && type === "input" && tastemap.component(binding.id).type in ON_SCREEN) changed(binding);
  }

  // A tick box is pressed through its label, and has changed by its "input". Only its "click" comes in time.
  for (const type of ["pointerdown", "keydown", "click", "input"]) document.addEventListener(type, use, true);

  // Mantine's slider can lose a step if it tells Dash of each, so it tells only of the last, and is watched here.
  new MutationObserver((moves) => {
    for (const binding of moves.map(({ target }) => bindingAt(target))) if (binding?.held) commit(binding);
  }).observe(document.documentElement, { subtree: true, attributeFilter: ["aria-valuenow"] });

  // Whatever is pressed next, such as an export, acts on what is on the screen.
  const commitAll = () => bindings.forEach((binding) => binding.held && commit(binding));
  for (const type of ["click", "focusout"]) addEventListener(type, commitAll, true);
  addEventListener("keydown", ({ key }) => key === "Enter" && commitAll(), true);

  // A form that is unfolded at the foot of the panel would otherwise have its button out of sight.
  function reveal({ target }) {
    if (target.matches("details.editing[open]")) target.scrollIntoView({ block: "nearest" });
  }
  document.addEventListener("toggle", reveal, true);

  const overlap = (one, other) => `${one}.`.startsWith(`${other}.`) || `${other}.`.startsWith(`${one}.`);

  tastemap.onChange((fields, source) => {
    for (const binding of bindings.values())
      if (binding !== source && fields.some((field) => overlap(field, binding.field))) release(binding);
  });

  // A reply that redraws a panel brings its controls with the values of the time when it was asked for.
  function protect(id, props) {
    const binding = bindings.get(id);
    if (binding?.held && tastemap.component(id)) {
      const now = tastemap.component(id).props;
      const endsSearch = now.searchValue && "searchValue" in props; // as against answering it
      const kept = endsSearch ? [binding.prop, "searchValue", "data"] : [binding.prop];
      for (const name of kept) if (name in props) props[name] = now[name];
    } else if (binding && binding.prop in props) {
      release(binding);
      binding.agreed = props[binding.prop];
    }
    for (const child of [props.children].flat()) if (child?.props) protect(child.props.id, child.props);
  }

  document.addEventListener("tastemap-reply", ({ detail }) => {
    for (const [id, props] of Object.entries(detail)) protect(id, props);
  });
})();
