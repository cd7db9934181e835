"""Random programs, from all that the manual allows in a compiled class, play alike both ways."""

import random

import pytest
from test_compiled_players import warnings_when_compiled

# In a form, {w} stands for a whole number, {r} for a real one, {f} for a flag and {v} for an array.
LEAVES = {
    "{w}": "mine; theirs; self.n; self.k; 0; 2; 7; -3; STEPS[mine]; SHIFT; len(self.a); game.moves",
    "{r}": "self.x; 0.3; -2.5; 0.0; self.a[theirs]; self.v[mine]; self.b[-1]; "
    "self.fixed[mine % 2]; "
    "game.scaled[mine][theirs]; game.payoffs[mine, theirs]; self.rows[mine % 2][1]; game.value",
    "{f}": "self.on; True; (mine == theirs)",
    "{v}": "self.v; np.ones(3); np.zeros(3); game.payoffs[mine]; game.payoffs[:, theirs]",
}
FORMS = {
    "{w}": "({w} + {w}); ({w} * {w}); ({w} - {w}); ({w} // 3); ({w} // -2); ({w} % -5); (-{w}); "
    "max({w}, {w}); min({w}, {w}, {w}); abs({w}); int({r}); round({r}); int({f}); ({w}) ** 2; "
    "({w} if {f} else {w}); ({w} or {w}); ({w} and {w}); math.floor({r}); math.ceil({r}); "
    "{v}.argmax(); np.argmin({v}); max(STEPS); len({v}[{w} % 4 :]); between({w}, -2, {w})",
    "{r}": "({r} + {w}); ({r} * {r}); ({r} - {r}); ({w} / self.n); ({r} % 1.7); ({r} % -0.6); "
    "({r} // 0.7); min({r}, {w}); max({r}, {r}); ({r}) ** 2; abs({r}) ** 0.5; float({w}); "
    "math.tanh({r}); math.log(1 + abs({r})); math.sin({r}); math.cos({w}); math.sqrt(abs({r})); "
    "math.exp(-abs({r})); math.pow(1.1, {w} % 9); ({r} if {f} else {w}); (-{r}); max(self.a); "
    "{v}.max(); {v}.min(); {v}[{w} % 3 - 3]; ({r} * {f}); between({r}, {w}, 2.5); "
    "self.bump(self.a, {w}, {r}); self.bump(self.v, {w}, {w}); self.inner.strategy[{w} % 3]",
    "{f}": "({r} < {w}); ({w} <= {w} < {r}); ({r} == {r}); ({f} and {w} != 1); ({f} or {f}); "
    "(not {f}); (not {r}); bool({w}); ({w} in STEPS); ({w} not in (0, 7)); {v}.any(); {v}.all()",
    "{v}": "({v} + {v}); ({v} * {r}); ({w} - {v}); ({v} / 3); {v}[::-1]; {v}.copy()",
}
LINES = [
    "self.k = {w} % 1000",
    "self.x = {r} % 9",
    "self.on = {f}",
    "self.a[{w} % 3] = {r} % 5",
    "self.rows[{w} % 2][-1] += math.sin({r})",
    "if {f}: self.v[:] = self.v * 0.5 + {r} % 2",
    "self.v[1:] = self.v[:-1]",
    "self.v[:] = {v} / (1 + self.n)",
    "for i in range(3): self.b[-i] += math.cos({r})",
    "for i in range({w} % 4, -1, -2): self.k += i",
    "for i, p in enumerate(self.a): self.a[2 - i] = (p + {r}) % 3",
    "m = {w} % 20\nwhile m > 0:\n    m -= 3\n    self.k += m",
    "self.a[0], self.a[{w} % 3] = self.a[1], {r} % 4",
    "view = self.v[1:]\nview[0] = {r} % 2",
    "if {f}: self.inner.observe(game, {w} % 3, theirs)",
    "if self.n % 5 == 0 and {f}: return",
]
RESET = "self.inner = mg.make_player('hedge'); self.inner.reset(game, rng)"
RISKY_LINES = [
    "self.k = {w} * self.k",
    "self.k = {r}",
    "self.k = {w} ** {w}",
    "self.k = {w} // {w}",
    "self.x = 1 / {w}",
    "self.x = {r} % {r}",
    "self.x = math.log({r})",
    "self.x = math.exp({r})",
    "self.x = abs({r} ** {r})",
    "self.x = self.a[{w}]",
    "self.v[:] = {v} / {v}",
    "assert {f}",
]


def filled(text, rng, depth):
    for mark in LEAVES:
        while mark in text:
            choices = FORMS if depth and rng.random() < 0.8 else LEAVES
            form = rng.choice(choices[mark].split("; "))
            text = text.replace(mark, f"({filled(form, rng, depth - 1)})", 1)
    return text


def program(seed):
    rng = random.Random(seed)
    lines = rng.sample(LINES, 3)
    if rng.random() < 0.4:
        lines.append(rng.choice(RISKY_LINES))
    return "\n".join(filled(line, rng, 2) for line in lines)


@pytest.mark.slow
def test_generated_players_play_the_same_on_both_paths():
    warned = [warnings_when_compiled(program(seed), RESET) for seed in range(8)]
    assert max(map(len, warned)) <= 1
    assert warned.count([]) >= 3, "Too few of them were really compiled."
