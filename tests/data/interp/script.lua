-- A tour of Lua for ci/whole-programs. It prints nothing that depends on an address.
local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
print(fib(15), 7 // 2, 7 % -3, 2 ^ 10, 1 << 62, math.maxinteger + 1 == math.mininteger)

local words, counts = {}, {}
for word in ("the quick brown fox jumps over the lazy dog"):gmatch("%a+") do
  if not counts[word] then words[#words + 1] = word end
  counts[word] = (counts[word] or 0) + 1
end
table.sort(words)
print(table.concat(words, " "), counts.the, ("hello"):gsub("l+", string.upper))
print(string.format("%5.2f %q %x %-4s|", math.sqrt(2), "a\nb", 255, "é"), utf8.len("héé"))
print(string.unpack("<i4d", string.pack("<i4d", -5, 0.25)))

print(pcall(error, "thrown"))
print(select(2, pcall(function() return 1 + {} end)):match("attempt.*"))
local squares = coroutine.wrap(function() for i = 1, 3 do coroutine.yield(i * i) end end)
print(squares(), squares(), squares())

local Point = {__add = function(a, b) return a.x + b.x end, __close = function() print("closed") end}
do
  local p <close> = setmetatable({x = 20}, Point)
  print(p + p, load("return 6 * 7")(), load(string.dump(function() return "dumped" end))())
end

local kept = {}
for i = 1, 2000 do kept[i % 50 + 1] = {tostring(i)} end
collectgarbage()
print(#kept, kept[1][1])

local name = os.tmpname()
local file = assert(io.open(name, "w"))
file:write("first line\n", 12.5, "\n")
file:close()
file = assert(io.open(name))
print(file:read("l", "n"))
file:close()
print(os.remove(name), os.date("!%Y-%m-%d", 86400 * 365), tonumber("0x1p4"))
