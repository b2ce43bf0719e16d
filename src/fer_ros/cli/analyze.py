"""Read the faces in every frame of images, videos or bags, without ROS."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from tqdm import tqdm

from fer_ros.cli.flags import OVERWRITE, add_flags, add_path, add_switch, given
from fer_ros.cli.inputs import Inputs
from fer_ros.cli.outputs import annotation, records
from fer_ros.core.depth import Depth
from fer_ros.core.files import check_output, replacing, writing
from fer_ros.core.skipping import SkipLog
from fer_ros.interaction.policy import Policy
from fer_ros.interaction.rules import load_rules
from fer_ros.interaction.settings import InteractionSettings
from fer_ros.perception.drawing import annotate
from fer_ros.perception.settings import TOO_MANY_FACES, PipelineSettings
from fer_ros.sources.settings import SourceSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT")
    add_path(parser, "--output", "A .jsonl or .csv file. Default: print JSON.")
    add_path(parser, "--annotate", "Draw the results in this video, or in a .png or .jpg.")
    add_switch(parser, *OVERWRITE)
    add_flags(parser, SourceSettings, ("bag_topic", "fps"))
    add_flags(parser, PipelineSettings)
    robot = parser.add_argument_group("responses", "Each of these flags implies --responses.")
    add_switch(robot, "--responses", "Add what the robot would do.")
    add_flags(robot, InteractionSettings)


def execute(options: argparse.Namespace) -> SkipLog:
    from fer_ros.perception.pipeline import Pipeline

    outputs = [path for path in (options.output, options.annotate) if path]
    inputs = Inputs(options.inputs, SourceSettings.among(vars(options)), outputs)
    if options.output:
        records.check_suffix(options.output)
        check_output(options.output, records.holds_records, options.overwrite, options.inputs)
    if options.annotate:
        annotation.check_suffix(options.annotate)
        check_output(options.annotate, annotation.is_annotation, options.overwrite, options.inputs)
    pipeline = Pipeline(**given(options, PipelineSettings))

    respond = options.responses or bool(given(options, InteractionSettings))
    interaction = InteractionSettings.among(vars(options))
    rules = load_rules(interaction.rules)

    # Both files are finished before either replaces an older one.
    with ExitStack() as files, ExitStack() as writers:
        scratch = {path: files.enter_context(replacing(path)) for path in outputs}
        record_writer = records.record_writer(scratch.get(options.output), respond)
        write_record = writers.enter_context(record_writer)
        write_picture = None
        for path, source in inputs.sources():
            if options.annotate and not write_picture:
                writer = annotation.annotation_writer(scratch[options.annotate], source.fps)
                write_picture = writers.enter_context(writer)
            pipeline.reset()
            policy = Policy(rules, interaction)
            frames = inputs.frames(path, source)
            shown = tqdm(frames, path.name, source.length, False, unit=" frames", disable=None)
            for index, frame in enumerate(shown):
                # Photos in a folder need not show the same people, so each stands alone.
                if frame.file:
                    faces, place = pipeline.analyze(frame.bgr), (frame.file, 0, 0.0)
                else:
                    faces = pipeline.process(
                        frame.bgr, frame.stamp, Depth.of(frame), frame.intrinsics
                    )
                    place = str(path), frame.number or index, frame.stamp
                if pipeline.faces_left_out:
                    inputs.skipped.add(frame.file or f"{path} frame {place[1]}", TOO_MANY_FACES)
                responses = None
                if respond:
                    responses = [] if frame.file else policy.update(faces, frame.stamp)
                with writing(options.output or Path("standard output")):
                    write_record(records.Result(*place, faces, responses))
                if write_picture:
                    write_picture(annotate(frame.bgr, faces), frame.stamp)
    return inputs.skipped
