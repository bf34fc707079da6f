"""The colours that the models share."""

from shapes import rgb

WHITE, CREAM, PEACH, BUTTER = rgb("f7f0e1"), rgb("f3e2bf"), rgb("f0bd98"), rgb("f3d283")
ROSE, MIST = rgb("e8a79a"), rgb("bfd6cc")
RED, ORANGE, GOLD, CLAY = rgb("d5493a"), rgb("ee7f35"), rgb("e9b143"), rgb("cb6843")
TEAL, BLUE, NAVY, SLATE = rgb("3e918d"), rgb("4278ac"), rgb("2c4268"), rgb("5c7b94")
WOOD, TIMBER, IRON, INK = rgb("b88653"), rgb("70492f"), rgb("3d4450"), rgb("2a2026")
STONE, SAND, DIRT = rgb("b8ab9a"), rgb("edd7a4"), rgb("cfa873")
GRASS, MEADOW, LEAF, PINE = rgb("76a34c"), rgb("a6bb58"), rgb("588f47"), rgb("397559")
GLASS = rgb("5f8fa8")
