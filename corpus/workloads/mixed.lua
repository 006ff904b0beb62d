-- Exercises a Lua interpreter: calls, tables, strings, closures, coroutines, errors and the collector.
-- Each part checks its own result. The argument scales the work.
local scale = tonumber(arg and arg[1]) or 1
local state = 12345
local function random(limit)
  state = (state * 1103515245 + 12345) % 2147483648
  return state // 65536 % limit + 1
end

local parts = {}
local function part(name, run) parts[#parts + 1] = {name = name, run = run} end

part("calls", function()
  local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end
  assert(fib(20) == 6765)
  return fib(19)
end)

part("sieve", function()
  local composite, count = {}, 0
  for i = 2, 20000 do
    if not composite[i] then
      count = count + 1
      for j = i * i, 20000, i do composite[j] = true end
    end
  end
  assert(count == 2262)
  return count
end)

part("floats", function()
  local inside = 0
  for y = -20, 20 do
    for x = -30, 10 do
      local re, im, n = 0.0, 0.0, 0
      while n < 50 and re * re + im * im < 4 do
        re, im, n = re * re - im * im + x / 16, 2 * re * im + y / 16, n + 1
      end
      inside = inside + n // 50
    end
  end
  assert(math.floor(math.sqrt(1e6) + 0.5) == 1000 and tonumber("0x1p-2") == 0.25)
  return inside
end)

part("sorting", function()
  local list = {}
  for i = 1, 2000 do list[i] = random(30000) end
  table.sort(list, function(a, b) return a > b end)
  for i = 2, #list do assert(list[i - 1] >= list[i]) end
  return list[1000]
end)

part("strings", function()
  local words, counts, distinct = {}, {}, 0
  for i = 1, 2000 do words[i] = string.format("%s%d", string.char(96 + random(26)), random(40)) end
  local text = table.concat(words, " ")
  for letter, number in text:gmatch("(%a)(%d+)") do
    local key = letter:upper() .. number
    counts[key] = (counts[key] or 0) + 1
  end
  for _ in pairs(counts) do distinct = distinct + 1 end
  assert(select(2, text:gsub("%s+", "_")) == 1999 and text:reverse():reverse() == text)
  assert(string.unpack("<i3", string.pack("<i3", -5)) == -5 and utf8.len("äöü") == 3)
  return distinct
end)

part("objects", function()
  local Node = {}
  Node.__index = Node
  function Node:size() return self.left and 1 + self.left:size() + self.right:size() or 1 end
  local function tree(depth)
    return setmetatable(depth > 0 and {left = tree(depth - 1), right = tree(depth - 1)} or {}, Node)
  end
  for _ = 1, 4 do assert(tree(10):size() == 2047) end
  return tree(5):size()
end)

part("control", function()
  local sum = 0
  for n in coroutine.wrap(function() for i = 1, 2000 do coroutine.yield(i) end end) do
    local fine, value = pcall(function() if n % 10 == 0 then error({n}) end return n end)
    sum = sum + (fine and value or value[1])
  end
  assert(sum == 2001000)
  return sum
end)

part("compiling", function()
  local sum = 0
  for i = 1, 100 do
    local source = ("local t = {} for k = 1, %d do t[#t + 1] = k * 2 end return t[#t]"):format(i)
    sum = sum + load(string.dump(load(source)))()
  end
  assert(sum == 10100)
  return sum
end)

for _, each in ipairs(parts) do
  local sum = 0
  for _ = 1, scale do sum = sum + each.run() end
  print(each.name, sum)
end
