print(["Ursula"])
