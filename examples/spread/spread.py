import math

count = int(input("How many readings? "))
readings = [float(input("Reading: ")) for _ in range(count)]
mean = sum(readings) / count
variance = sum((reading - mean) ** 2 for reading in readings) / count
print(f"Mean: {mean:.4f}")
print(f"Spread: {math.sqrt(variance):.4f}")
