"""Language models as reviewers, over OpenAI's Chat Completions or Anthropic's Messages."""

from reviews.reviewers.model.run import run_model

__all__ = ["run_model"]
