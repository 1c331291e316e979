using System;
using System.IO;
using System.Runtime.CompilerServices;
using Cantrip;

namespace Checks
{
    /// <summary>What each test starts with: a world of packs/sample.skill, with a hero and a foe.</summary>
    internal abstract class Duel : IDisposable
    {
        protected static readonly byte[] PackBytes = File.ReadAllBytes("sample.ctb");
        protected static readonly Flicks Frame = Flicks.Second / 60;

        protected Duel()
        {
            Pack = Sample.Load(PackBytes);
            World = new World(Pack, new() { RollbackSpan = Flicks.Second });
            Hero = World.Spawn(Sample.Units.Hero, new() { Key = 7 });
            Foe = World.Spawn(Sample.Units.Hero, new() { Key = 8, Team = 1, Position = new Vec(0, 0, 4) });
        }

        protected Pack Pack { get; }
        protected World World { get; }
        protected UnitHandle Hero { get; }
        protected UnitHandle Foe { get; }
        protected double FoeHp => World.GetAttribute(Foe, Sample.Attributes.Hp);

        public void Dispose()
        {
            World.Dispose();
            Pack.Dispose();
        }

        protected static void Expect(bool holds, [CallerLineNumber] int line = 0) => Same(true, holds, line);

        protected static void Same(object? wanted, object? actual, [CallerLineNumber] int line = 0)
        {
            if (!Equals(wanted, actual)) throw new InvalidOperationException($"line {line}: {actual}, not {wanted}");
        }

        protected static T Throws<T>(Action act, [CallerLineNumber] int line = 0) where T : Exception
        {
            try { act(); }
            catch (T thrown) { return thrown; }
            throw new InvalidOperationException($"line {line}: no {typeof(T).Name}");
        }

        protected static void Fails(Result wanted, Action act, [CallerLineNumber] int line = 0) =>
            Same(wanted, Throws<CantripException>(act, line).Result, line);

        protected static void Collect()
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            GC.Collect();
        }

        protected void Jab()
        {
            Same(Result.Ok, World.Cast(Hero, Sample.Skills.Jab));
            World.Advance(2 * Flicks.Second);
        }
    }
}
