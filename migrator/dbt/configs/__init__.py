"""Converts the configs of models, seeds and snapshots, wherever they are written."""

from migrator.dbt.configs.rewrite import rewrite_configs

__all__ = ["rewrite_configs"]
