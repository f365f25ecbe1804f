import {byId, make} from "./dom.js";

export function showControls(setup, onTurn) {
  byId("controls").replaceChildren(...setup.controls.map((control, i) => {
    const select = make("select", {name: control.key}, control.options.map(option => make("option", {value: option.value}, option.label)));
    select.selectedIndex = setup.chosen[i];
    select.onchange = () => {
      setup.chosen[i] = select.selectedIndex;
      onTurn();
    };
    return make("label", {title: control.key}, make("span", {}, control.label), select);
  }));
}

// relabelControls keeps a control that is not turned from naming a value that no longer holds.
export function relabelControls(setup) {
  byId("controls").querySelectorAll("select").forEach((select, i) => {
    select.options[setup.controls[i].default].text = setup.optionLabel(i, setup.controls[i].default);
  });
}
