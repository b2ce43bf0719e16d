"""Save the faces in bags or videos at the peaks of their expressions, as class folders."""

import argparse
from collections import Counter
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from fer_ros.cli.flags import add_flags, given
from fer_ros.core.errors import InputError
from fer_ros.learning.harvesting.settings import HarvestSettings
from fer_ros.perception.settings import PipelineSettings
from fer_ros.sources.opening import open_path
from fer_ros.sources.settings import SourceSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT")
    parser.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="A new folder, or one to add to."
    )
    add_flags(parser, HarvestSettings)
    add_flags(parser, SourceSettings, ["bag_topic"])
    add_flags(
        parser,
        PipelineSettings,
        ["model", "detector", "yunet_file", "min_face_size", "detection_threshold", "threads"],
    )


def execute(options: argparse.Namespace) -> None:
    from fer_ros.learning.harvesting.harvester import Harvester
    from fer_ros.learning.harvesting.store import add_picks, check_output

    settings = HarvestSettings(**given(options, HarvestSettings))
    source_settings = SourceSettings(depth=False, **given(options, SourceSettings))
    sources = [open_path(path, source_settings) for path in options.inputs]
    check_output(options.output)
    harvester = Harvester(settings, PipelineSettings(**given(options, PipelineSettings)))
    picks = []
    for path, source in zip(options.inputs, sources, strict=True):
        with closing(source.frames()) as frames:
            shown = tqdm(frames, path.name, source.length, False, unit=" frames", disable=None)
            picks += [(str(path), pick) for pick in harvester.harvest(shown)]
    if not picks:
        blurred = harvester.dropped["blurred"]
        cause = f"all {blurred} crops were blurred" if blurred else "no face was found"
        raise InputError(f"nothing to harvest: {cause}")

    added = add_picks(options.output, picks, settings)
    harvester.dropped["already harvested"] = len(picks) - len(added)
    kind = "faces" if settings.label else "model-labelled faces"
    print(f"added {len(added)} {kind} to {options.output}")
    for label, count in Counter(pick.label for pick in added).most_common():
        print(f"  {count} {label}")
    for reason, count in (+harvester.dropped).items():
        print(f"left out {count} ({reason})")
