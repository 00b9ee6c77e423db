"""Language models as reviewers, over OpenAI's Chat Completions or Anthropic's Messages."""

from reviews.reviewers.model.connection import preload
from reviews.reviewers.model.run import run_model

__all__ = ["preload", "run_model"]
