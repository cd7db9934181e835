"""A small GRU in plain PyTorch that learns from raw moves, compared with SB3's PPO on equal terms.

The opponent replies to what we played three rounds ago, and the learners see only the last round.
So PPO, which has no memory, is the control: what the GRU earns beyond it, it earns by remembering.
"""

import argparse
from typing import Any

import torch
from numpy.random import Generator
from torch import nn

import gym_matrixgames as mg

ROLLOUT, GAMMA, ENTROPY = 10, 0.7, 0.02


class Recurrent(mg.PolicyLearner):
    """Actor-critic, with gradients that reach back through each rollout."""

    observe, history, memory_size = ("history", "own_history"), 1, 32

    def train(self, envs: Any, steps: int, rng: Generator) -> None:
        torch.manual_seed(int(rng.integers(2**31)))
        self.gru = nn.GRUCell(envs.single_observation_space.shape[0], self.memory_size)
        self.actor = nn.Linear(self.memory_size, envs.single_action_space.n)
        critic = nn.Linear(self.memory_size, 1)
        optimizer = torch.optim.Adam(
            nn.ModuleList([self.gru, self.actor, critic]).parameters(), 0.02
        )

        observations, _ = envs.reset()
        memory = torch.zeros(envs.num_envs, self.memory_size)
        for _ in range(steps // (ROLLOUT * envs.num_envs)):
            memory, rollout = memory.detach(), []
            for _ in range(ROLLOUT):
                shares, memory = self.policy(observations, memory)
                choice, value = torch.distributions.Categorical(shares), critic(memory)[:, 0]
                actions = choice.sample()
                observations, rewards, terminated, truncated, _ = envs.step(actions.numpy())
                goes_on = torch.as_tensor(~(terminated | truncated))
                memory = memory * goes_on[:, None]  # Such an env already shows its next match.
                rollout.append((choice, actions, value, torch.as_tensor(rewards), goes_on))

            future = critic(self.policy(observations, memory)[1])[:, 0].detach()
            losses = []
            for choice, actions, value, rewards, goes_on in reversed(rollout):
                future = rewards + GAMMA * future * goes_on
                surprise = future - value
                reinforced = surprise.detach() * choice.log_prob(actions)
                losses.append(surprise**2 / 4 - reinforced - ENTROPY * choice.entropy())
            optimizer.zero_grad()
            torch.stack(losses).mean().backward()
            optimizer.step()

    def policy(self, observations: Any, memory: Any) -> tuple[torch.Tensor, torch.Tensor]:
        memory = self.gru(torch.as_tensor(observations), torch.as_tensor(memory))
        return self.actor(memory).softmax(dim=1), memory


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train-steps", type=int, default=51_200)
    results = mg.run_benchmark(
        {"GRU": Recurrent, "PPO": "ppo(observe=['history', 'own_history'], history=1)"},
        games=["rps"],
        protocols=["specialist"],
        opponents=["delayed_reply(lag=3)"],
        seeds=5,
        train_steps=parser.parse_args().train_steps,
    )
    print(results)
