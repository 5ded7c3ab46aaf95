"""What may be chosen about a run. Everything else follows from the data's size and shape."""

from dataclasses import field
from typing import Annotated, Any

from pydantic import ConfigDict, Field, InstanceOf, field_validator, model_validator
from pydantic.dataclasses import dataclass

from models.core.config import Config, SettingsError, checked
from models.training.artifacts import RECIPES
from models.training.registry import CHOICES, FORECASTS, METHODS, MODELS, NETWORKS, REGISTERS


@dataclass(frozen=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class Settings:
    """`models`, `methods` and `forecasts` hold configs by their names in the registry. The rest have their defaults."""

    like: float | None = None  # the lowest rating that counts as a like; by default the data set's own
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    hidden: Annotated[int, Field(ge=1, le=1000)] = 200
    dgn: str = "default"  # which neighbour lists are shown
    models: dict[str, InstanceOf[Config]] = field(default_factory=dict)
    methods: dict[str, InstanceOf[Config]] = field(default_factory=dict)
    forecasts: dict[str, InstanceOf[Config]] = field(default_factory=dict)

    @model_validator(mode="wrap")
    @classmethod
    def _check(cls, values: Any, handler: Any) -> Any:
        return checked(values, handler)

    @field_validator("dgn")
    @classmethod
    def _known_network(cls, name: str) -> str:
        if name not in NETWORKS:
            raise SettingsError(f"The setting dgn cannot be {name!r}. Choose {' or '.join(NETWORKS)}.")
        return name

    @field_validator(*REGISTERS)
    @classmethod
    def _departures(cls, configs: dict[str, Config], about: Any) -> dict[str, Config]:
        register = REGISTERS[about.field_name]
        for name, config in configs.items():
            if name not in register or type(config) is not register[name].config_class:
                raise SettingsError(f"{name!r} takes no {type(config).__name__}. See models/training/registry.py.")
        return {name: config for name, config in configs.items() if config != register[name].default()}

    def model(self, name: str) -> Any:
        return self.models.get(name) or MODELS[name].default()

    def method(self, name: str) -> Any:
        return self.methods.get(name) or METHODS[name].default()

    def forecast(self, name: str = "default") -> Any:
        return self.forecasts.get(name) or FORECASTS[name].default()

    def changed(self) -> dict[str, Any]:
        """Only what differs from the defaults, so that a new setting leaves a run's key alone."""
        found = {name: getattr(self, name) for name in CHOICES if getattr(self, name) != getattr(Settings, name)}
        for kind in REGISTERS:
            if configs := getattr(self, kind):
                found[kind] = {
                    name: each.model_dump(mode="json", exclude_defaults=True) for name, each in configs.items()
                }
        return found

    def manifest(self) -> dict[str, Any]:
        """Everything, with each model's version and whole config, and each artifact's version."""
        found = {name: getattr(self, name) for name in CHOICES}
        for kind, config_of in (("models", self.model), ("methods", self.method), ("forecasts", self.forecast)):
            found[kind] = {
                name: {"version": entry.version, "config": config_of(name).model_dump(mode="json")}
                for name, entry in REGISTERS[kind].items()
            }
        return found | {"artifacts": {name: recipe.version for name, recipe in RECIPES.items()}}

    @classmethod
    def from_manifest(cls, manifest: dict[str, Any]) -> "Settings":
        """A config that is missing, or was written for another version of its model, gives way to the defaults."""
        configs: dict[str, Any] = {
            kind: {
                name: register[name].config_class(**stored["config"])
                for name, stored in manifest.get(kind, {}).items()
                if name in register and stored["version"] == register[name].version
            }
            for kind, register in REGISTERS.items()
        }
        return cls(**{name: manifest[name] for name in CHOICES if name in manifest}, **configs)
