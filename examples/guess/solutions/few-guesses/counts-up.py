guess = 1
while input(f"{guess}? ") != "yes":
    guess += 1
