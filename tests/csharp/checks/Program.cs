using System;
using System.Reflection;

namespace Checks
{
    /// <summary>Runs in the folder of the packs. Usage: Checks fight | tests | layout HEADER...</summary>
    internal static class Program
    {
        private static int Main(string[] arguments)
        {
            switch (arguments[0])
            {
                case "fight":
                    Console.WriteLine(Fight.Play());
                    return 0;
#if NET
                case "layout":
                    Layout.WriteAssertions(arguments[1], arguments[2]);
                    return 0;
#endif
                default:
                    return RunTests();
            }
        }

        /// <summary>Each public method of a <see cref="Duel"/> is a test. It prints a line for each.</summary>
        private static int RunTests()
        {
            int status = 0;
            foreach (Type suite in typeof(Duel).Assembly.GetTypes())
            {
                if (suite.BaseType != typeof(Duel)) continue;
                foreach (MethodInfo test in suite.GetMethods())
                {
                    if (test.DeclaringType != suite) continue;
                    try
                    {
                        using var duel = (Duel)Activator.CreateInstance(suite)!;
                        test.Invoke(duel, null);
                        Console.WriteLine("ok " + test.Name);
                    }
                    catch (TargetInvocationException failure)
                    {
                        Console.WriteLine($"FAIL {test.Name}: {failure.InnerException}");
                        status = 1;
                    }
                }
            }
            return status;
        }
    }
}
