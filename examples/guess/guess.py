low, high = 1, 100
answer = ""
while answer != "yes":
    guess = (low + high) // 2
    answer = input(f"Is it {guess}? ")
    if answer == "higher":
        low = guess + 1
    else:
        high = guess - 1
