"""Find the roles, maths and links in a page's prose."""

import re

# Earlier alternatives win, so a role or a dollar sign inside code or maths is left alone.
INLINE = re.compile(
    r"""
      (?P<listing>^[ ]*(?P<fence>`{3,})[\w-]+\n.*?^[ ]*(?P=fence)$)
    | (?P<math>
          ^[ ]*```\{math\}.*?^[ ]*```$
        | \\begin\{(?P<environment>[a-z]+\*?)\}.*?\\end\{(?P=environment)\}
        | \$\$(?P<display>.+?)\$\$(?:[ ]*\((?P<label>[^)\s]+)\))?
        | \$(?:\\.|[^$\\\n]|\n(?!\n))+\$
      )
    | \\.
    | `{3,}(?:\{[\w:-]+\})?
    | \{(?P<role>[\w:-]+)\}(?P<ticks>`{1,2})(?P<content>.+?)(?P=ticks)
    | (?P<code>`{1,2}).+?(?P=code)
    | (?<!!)\[(?P<text>[^\[\]]*)\]\((?P<target>[^)\s]+)\)
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def as_prose(value: str) -> str:
    """Return a computed value as Markdown that shows it literally, with true minus signs."""
    value = re.sub(r"(?<![\w.)-])-(?=\.?\d)", "\N{MINUS SIGN}", value)
    return re.sub(r"([\\`*_$|<\[\]])", r"\\\1", value).replace("\n", " ")
