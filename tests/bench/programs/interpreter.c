/* interpreter STEPS: runs a script of calls, objects, strings and arrays in Duktape. */
#include <duktape.h>
#include <stdlib.h>

static const char script[] = "(function (steps) {"
                             "  function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
                             "  var counts = {}, points = [], total = 0;"
                             "  for (var i = 0; i < steps; i++) {"
                             "    var key = 'key' + i % 97;"
                             "    counts[key] = (counts[key] || 0) + fib(i % 4);"
                             "    points.push({x: i * 7919 % 101, y: Math.sqrt(i)});"
                             "    if (points.length == 8)"
                             "      total += points.splice(0).reduce(function (sum, p) { return sum + p.x; }, 0);"
                             "  }"
                             "  return total;"
                             "})";

int main(int argc, char **argv)
{
    duk_context *context = duk_create_heap_default();
    duk_eval_string(context, script);
    duk_push_int(context, atoi(argv[1]));
    duk_call(context, 1);
    duk_destroy_heap(context);
}
