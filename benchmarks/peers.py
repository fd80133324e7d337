"""Other people's recipes, in plain PyTorch, with the data already in memory and normalised."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy


def normalise(images: Tensor) -> Tensor:
    """Grey 8-bit images (count, height, width) as the peers take them."""
    return (images.unsqueeze(1) / 255 - 0.1307) / 0.3081


def train_mnist_fast(images: Tensor, labels: Tensor) -> nn.Module:
    """The recipe of tuomaso/train_mnist_fast: one epoch of Adam in float32."""
    network = nn.Sequential(
        *(nn.Conv2d(1, 24, 5), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Conv2d(24, 32, 3), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Flatten(), nn.Linear(800, 256), nn.ReLU(), nn.Linear(256, 10)),
    ).to(images.device)
    batches = torch.randperm(len(images), device=images.device).split(256)
    optimizer = torch.optim.Adam(network.parameters(), betas=(0.7, 0.9))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, max_lr=0.01, total_steps=len(batches), cycle_momentum=False
    )
    for batch in batches:
        optimizer.zero_grad()
        cross_entropy(network(images[batch]), labels[batch]).backward()
        optimizer.step()
        schedule.step()
    return network.eval()


def classic_epoch(images: Tensor, labels: Tensor) -> nn.Module:
    """One epoch of the classic CNN, with Adam and batches of 128."""
    blocks = [
        nn.Sequential(
            nn.Conv2d(inputs, filters, 3, padding=1), nn.BatchNorm2d(filters), nn.ReLU(), nn.MaxPool2d(2)
        )
        for inputs, filters in ((1, 64), (64, 32), (32, 32))
    ]
    network = nn.Sequential(
        *(*blocks, nn.Flatten()),
        *(nn.Linear(288, 64), nn.ReLU(), nn.Dropout(0.25)),
        *(nn.Linear(64, 32), nn.ReLU(), nn.Dropout(0.25)),
        nn.Linear(32, 10),
    ).to(images.device)
    optimizer = torch.optim.Adam(network.parameters())
    for batch in torch.randperm(len(images), device=images.device).split(128):
        optimizer.zero_grad()
        cross_entropy(network(images[batch]), labels[batch]).backward()
        optimizer.step()
    return network.eval()
