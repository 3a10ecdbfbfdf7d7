"""Evaluates a project's JavaScript, with no access to anything outside it."""
