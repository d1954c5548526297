import random

rolls = 0
while True:
    first, second = random.randrange(1, 6), random.randrange(1, 6)
    rolls += 1
    print(f"You rolled {first} and {second}")
    if first == second:
        break
print(f"Doubles after {rolls} rolls")
