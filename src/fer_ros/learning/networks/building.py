"""From settings to a new network."""

from fer_ros.core.labels import LABELS
from fer_ros.learning.networks.classifier import Classifier
from fer_ros.learning.networks.compact import compact_network
from fer_ros.learning.networks.paper import paper_network
from fer_ros.learning.settings import TIMM, TrainingSettings


def new_network(settings: TrainingSettings) -> Classifier:
    if settings.network.startswith(TIMM):
        from fer_ros.learning.networks.backbone import backbone_network

        name = settings.network.removeprefix(TIMM)
        return backbone_network(name, settings.backbone_size, settings.frozen_layers, len(LABELS))
    return {"compact": compact_network, "paper": paper_network}[settings.network](len(LABELS))
