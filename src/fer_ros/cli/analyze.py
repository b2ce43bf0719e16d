"""Read the faces in every frame of images, videos or bags, without ROS."""

import argparse
from contextlib import ExitStack, closing
from pathlib import Path

from tqdm import tqdm

from fer_ros.cli.flags import add_flags, given
from fer_ros.cli.outputs import annotation_writer, record_writer
from fer_ros.core.files import refuse_overwriting
from fer_ros.perception.depth import Depth
from fer_ros.perception.drawing import annotate
from fer_ros.perception.settings import PipelineSettings
from fer_ros.sources.opening import open_path
from fer_ros.sources.settings import SourceSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="A .jsonl or .csv file. Default: print JSON."
    )
    parser.add_argument(
        "--annotate",
        type=Path,
        metavar="FILE",
        help="An .mp4, .mkv or .avi video to draw the results in, or for one image a .png or .jpg.",
    )
    add_flags(parser, SourceSettings, ("bag_topic", "fps"))
    add_flags(parser, PipelineSettings)


def execute(options: argparse.Namespace) -> None:
    from fer_ros.perception.pipeline import Pipeline

    settings = SourceSettings(**given(options, SourceSettings))
    sources = [open_path(path, settings) for path in options.inputs]
    for output in filter(None, (options.output, options.annotate)):
        refuse_overwriting(output, options.inputs)
    pipeline = Pipeline(**given(options, PipelineSettings))
    lengths = [source.length for source in sources]
    total = None if None in lengths else sum(filter(None, lengths))

    with ExitStack() as stack:
        write_record = stack.enter_context(record_writer(options.output))
        write_picture = options.annotate and stack.enter_context(
            annotation_writer(options.annotate, sources[0].fps, total)
        )
        progress = stack.enter_context(tqdm(total=total, unit=" frames", leave=False, disable=None))
        for path, source in zip(options.inputs, sources, strict=True):
            pipeline.reset()
            with closing(source.frames()) as frames:
                for index, frame in enumerate(frames):
                    # Photos in a folder need not show the same people, so each stands alone.
                    if frame.file:
                        faces = pipeline.analyze(frame.bgr)
                        write_record(frame.file, 0, 0.0, faces)
                    else:
                        faces = pipeline.process(frame.bgr, frame.stamp, Depth.of(frame))
                        write_record(str(path), index, frame.stamp, faces)
                    if write_picture:
                        write_picture(annotate(frame.bgr, faces))
                    progress.update()
