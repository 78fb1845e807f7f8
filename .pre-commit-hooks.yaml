- id: gridproof
  name: gridproof
  description: Prove the changed GPU kernels free of data races, barrier divergence and bad accesses
  entry: gridproof --if-any --silent
  language: system
  files: '\.(cu|cl|comp|hlsl)$'
  require_serial: true
