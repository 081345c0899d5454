name: Fibonacci Nim
source: After HDU 2516
license: permission
rights_owner: The stonemill contributors
validation: custom
