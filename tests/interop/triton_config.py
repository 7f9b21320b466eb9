"""Parses a model configuration from standard input, and prints what it says of GPUs."""

import sys

from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig, ModelInstanceGroup

config = text_format.Parse(sys.stdin.read(), ModelConfig())
(group,) = config.instance_group
kind = ModelInstanceGroup.Kind.Name(group.kind)
print(kind, list(group.gpus), sorted(config.cc_model_filenames))
