import random

rolls = 0
while True:
    first, second = random.randint(1, 6), random.randint(1, 6)
    rolls += 1
    print(f"You rolled {first} and {second}")
    if first == second:
        break
print(f"Doubles after {rolls} rolls")
