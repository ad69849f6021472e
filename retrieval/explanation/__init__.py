"""Why, where and how near: explanations, rolling attribution and maps."""
