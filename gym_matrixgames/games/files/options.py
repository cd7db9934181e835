"""What a user can say about a table, and the doubts that are left where they say nothing."""

from dataclasses import dataclass, field

from gym_matrixgames_agents import checks


@dataclass(frozen=True)
class ReadOptions:
    """The user's options for reading a table, which `load_game` explains.

    None leaves the choice to the reader.
    """

    header: bool | None = None
    labels: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    two_matrices: bool | None = None
    summaries: bool | None = None
    comments: bool | None = None
    cell_lines: bool | None = None

    def __post_init__(self) -> None:
        for name, value in self.given().items():
            if name == "decimal":
                checks.one_of("decimal sign", value, (".", ","))
            elif name != "delimiter":
                object.__setattr__(self, name, checks.flag(name, value))
        if self.delimiter is not None:
            sign = {"tab": "\t", "\\t": "\t", "space": " "}.get(str(self.delimiter), self.delimiter)
            if not isinstance(sign, str) or len(sign) != 1 or sign in '"\r\n':
                raise ValueError(f"delimiter must be one sign, 'tab' or 'space', not {sign!r}.")
            object.__setattr__(self, "delimiter", sign)

    def given(self) -> dict[str, bool | str]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass
class Reading:
    """One attempt to read a file. `read_game` reports its doubts if it succeeds."""

    options: ReadOptions
    delimiter: str = ""
    """Empty for a workbook."""
    doubts: list[str] = field(default_factory=list)

    def place(self, line: int, column: int | None = None) -> str:
        row = f"line {line}" if self.delimiter else f"row {line}"
        return row if column is None else f"{row}, column {column + 1}"

    def error(self, line: int, problem: str, column: int | None = None) -> ValueError:
        return ValueError(f"{self.place(line, column)}: {problem}")

    def doubt(self, line: int, problem: str, column: int | None = None) -> None:
        self.doubts.append(f"{self.place(line, column)}: {problem}")


def settle(option: str, if_so: bool = True) -> str:
    """The sentence that ends a doubt which a yes-or-no option settles."""
    flag = option.replace("_", "-")
    spelt = {True: f"{option}=True (--{flag})", False: f"{option}=False (--no-{flag})"}
    return f"If so, pass {spelt[if_so]}; if not, {spelt[not if_so]}."
