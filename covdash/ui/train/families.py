"""Choosing families, and editing each one's settings."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args, get_origin

import streamlit as st

from covdash.modelling.family import Family, registry
from covdash.modelling.recipe import Recipe
from covdash.ui.train.fields import Fields


def choose_families(fields: Fields, before: Sequence[Recipe]) -> list[str]:
    families = registry()
    chosen = st.pills(
        "Model families",
        list(families),
        selection_mode="multi",
        default=list(dict.fromkeys(recipe.family for recipe in before)),
        format_func=lambda name: families[name].title,
        **fields.keyed("families"),
    )
    chosen = [name for name in families if name in chosen]
    st.caption("  \n".join(f"**{families[name].title}.** {families[name].description}" for name in chosen))
    return chosen


def family_settings(
    fields: Fields, names: Sequence[str], before: Sequence[Recipe]
) -> dict[str, dict[str, Any]]:
    """For each family, the settings that differ from its defaults."""
    earlier = {recipe.family: recipe.settings for recipe in before}
    editable = [name for name in names if registry()[name].settings.model_fields]
    settings: dict[str, dict[str, Any]] = {name: {} for name in names}
    if not editable:
        st.caption("The recommended model has no settings. Choose another family to edit its own.")
        return settings
    for name, tab in zip(editable, st.tabs([registry()[name].title for name in editable]), strict=True):
        with tab:
            settings[name] = _settings(fields, name, registry()[name], earlier.get(name, {}))
    return settings


def _settings(fields: Fields, name: str, family: Family, before: Mapping[str, Any]) -> dict[str, Any]:
    preset = st.toggle(
        "Start from the study's own settings",
        help="They are usually much slower than the defaults, and seldom more accurate.",
        **fields.keyed(f"{name} preset"),
    )
    start, edited = family.settings(**(family.paper if preset else before)), {}
    for column, (key, field) in zip(st.columns(3) * 9, family.settings.model_fields.items(), strict=False):
        label, value = key.replace("_", " ").capitalize(), getattr(start, key)
        shared = {"help": field.description, **fields.keyed(f"{name} {key} {preset}")}
        with column:
            if get_origin(field.annotation) is Literal:
                edited[key] = fields.choice(
                    label, {v: str(v) for v in get_args(field.annotation)}, value, **shared
                )
            elif isinstance(value, bool):
                edited[key] = st.checkbox(label, value, **shared)
            elif isinstance(value, tuple):
                typed = st.text_input(
                    f"{label}, separated by commas", ", ".join(map(_written, value)), **shared
                )
                edited[key] = [part.strip() for part in typed.split(",") if part.strip()]
            else:
                typed = st.text_input(label, _written(value), placeholder="Chosen from the data", **shared)
                edited[key] = typed.strip() or field.default
    checked = Recipe(family=name, settings=edited).checked()
    return checked.model_dump(mode="json", exclude_defaults=True)


def _written(value: Any) -> str:
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
