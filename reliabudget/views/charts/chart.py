"""A plot as an Altair chart for a notebook or a slide, alone or joined to others."""

import os
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import altair as alt

from reliabudget.design.files.disk import write_atomically
from reliabudget.design.files.workbooks import NOT_XML
from reliabudget.views.charts.plot import CONFIG, Plot, Spec, category

_STROKES = ("stroke", "strokeDash", "strokeWidth")
_OWN_COLOURS = dict.fromkeys(("color", "fill", "opacity", *_STROKES), "independent")


def _drawable(value: Any) -> Any:
    """One control character in an SVG makes the picture library abort the whole process."""
    if isinstance(value, dict):
        return {key: _drawable(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_drawable(each) for each in value]
    return NOT_XML.sub(" ", value) if isinstance(value, str) else value


class _Picture(alt.TopLevelMixin):
    """Shows as a picture, so it needs no network and shows wherever a notebook is viewed."""

    def to_dict(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """Only the outermost chart may have a config or datasets, so they are placed here, at the last moment."""
        spec = super().to_dict(*args, **kwargs)
        if isinstance(spec.get("title"), str) and "description" in spec:
            spec["title"] = {"text": spec["title"], "subtitle": textwrap.wrap(spec["description"], 90)}
        is_outermost = (kwargs.get("context") or {}).get("top_level", True)
        if is_outermost:
            spec["config"] = alt.utils.update_nested(CONFIG, spec.get("config", {}), copy=True)
        else:
            datasets = spec.pop("datasets", {})
            for part in (spec, *spec.get("layer", ())):
                if (name := part.get("data", {}).get("name")) in datasets:
                    part["data"] = {"values": datasets[name]}
        return dict(_drawable(spec))

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> Any:
        import vl_convert

        spec = self.to_dict()
        picture = vl_convert.vegalite_to_png(spec, scale=1.5)
        width = int.from_bytes(picture[16:20]) / 1.5
        text = f"<chart: {self['title']}>" if "title" in spec else "<charts>"
        return {"image/png": picture, "text/plain": text}, {"image/png": {"width": round(width)}}

    def save(self, fp: Any, *args: Any, **kwargs: Any) -> None:
        """As Altair's, but if saving to a path fails, the old file stays."""
        if not isinstance(fp, str | os.PathLike):
            super().save(fp, *args, **kwargs)
            return
        with TemporaryDirectory() as folder:
            draft = Path(folder) / Path(fp).name
            super().save(draft, *args, **kwargs)
            write_atomically(fp, draft.read_bytes())

    def __or__(self, other: Any) -> "_Row":
        return _Row(hconcat=[self, other], resolve={"scale": _OWN_COLOURS})

    def __and__(self, other: Any) -> "_Column":
        return _Column(vconcat=[self, other], resolve={"scale": _OWN_COLOURS})

    __ior__, __iand__ = __or__, __and__


class _Row(_Picture, alt.HConcatChart):
    pass


class _Column(_Picture, alt.VConcatChart):
    pass


class Chart(_Picture, alt.LayerChart):
    """An Altair chart that shows offline. `|` puts two side by side, `&` one above the other, `+` on the same axes."""

    def __add__(self, other: Any) -> "Chart":
        sized_alike = other.properties(width=self.width, height=self.height)
        return Chart(layer=[self, sized_alike], title=self.title, resolve={"scale": _OWN_COLOURS})

    __iadd__ = __add__


def _legend(plot: Plot) -> Spec:
    """A layer with nothing but the plot's legend. As on a page, an entry with no dashes is a thick stroke."""
    labels, colours, dashes = zip(*plot.legend, strict=True)
    looks = {
        "stroke": colours,
        "strokeDash": [list(each or (1, 0)) for each in dashes],
        "strokeWidth": [2 if each else 9 for each in dashes],
    }
    legend = {"symbolType": "stroke", "symbolSize": 400, "symbolOpacity": 1, "columns": min(2, len(labels))}
    encoding = {
        channel: category("label", scale={"type": "ordinal", "domain": labels, "range": each}, legend=legend)
        for channel, each in looks.items()
    }
    return {"data": {"values": []}, "mark": "line", "encoding": encoding}


def chart_of(plot: Plot) -> Chart:
    specs = [*plot.layers, _legend(plot)] if plot.legend else plot.layers
    layers = [alt.Chart.from_dict(each, validate=False) for each in specs]
    chart = Chart(layer=layers, title=plot.title, width=520, height=plot.height, datasets=plot.data)
    chart.resolve = {"scale": dict.fromkeys(_STROKES, "independent")}
    return chart.properties(description=" ".join(plot.notes)) if plot.notes else chart
