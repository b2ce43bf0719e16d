"""Reading the YAML files that people write."""

from pathlib import Path

import yaml

from fer_ros.core.errors import InputError

MAX_BYTES = 1 << 20


def read_yaml_tree(path: Path) -> yaml.Node | None:
    """Parse into nodes, which keep their line numbers and their text as it was typed."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MiB")
        tree: yaml.Node | None = yaml.compose(content, yaml.SafeLoader)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML in UTF-8: {error}") from error
    return tree
