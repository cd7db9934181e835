"""The one place that states the release."""

__version__ = "1.3.0"
