using System;
using Cantrip;

namespace Checks
{
    internal sealed class GarbageTests : Duel
    {
        private const int Frames = 5000;

        private int called, polled, asked, undone;

        public void TheMeasureSeesGarbage() => Expect(BytesMadeBy(_ => World.Save()) >= Frames);

        public void AFightWithRollbacksMakesNone()
        {
            var snapshot = new Snapshot(1 << 18);
            byte[] save = new byte[1 << 16];
            Action<WorldEvent> takeBack = _ => undone++;
            Action<WorldEvent, Sample.AnimationClip> show = (_, clip) => called += Pack.Name(clip.Name).Length;
            World.OnClip(Sample.Clips.Animation, show, show, show);
            World.OnAction(Sample.Actions.WalkTo, (heard, _) => World.FinishAction(heard.Action, true));
            World.OnQuery(Sample.Queries.CanSee, _ => ++asked > 0);
            World.Listen(WorldEventType.Notice);
            World.Record();
            Same(0L, BytesMadeBy(frame =>
            {
                World.TakeSnapshot(snapshot);
                World.Emit(Sample.Events.Rang);
                World.Restore(snapshot);
                World.Cast(Hero, frame % 2 == 0 ? Sample.Skills.Jab : Sample.Skills.Pursue, new() { Target = Foe });
                World.Apply(Foe, Sample.Buffs.Fortified, new() { By = frame % 3 });
                World.Emit(Sample.Events.Haggling, new() { Buyer = Hero, Price = 1 });
                bool isOpen = World.GetVariable(default, Sample.Variables.IsOpen);
                World.SetVariable(default, Sample.Variables.IsOpen, !isOpen);
                World.SetAttribute(Foe, Sample.Attributes.Hp, FoeHp + 50);
                World.SetPosition(Hero, World.GetPosition(Hero));
                World.Advance(Frame);
                World.FinishRollback(takeBack);
                World.Save(save, out _);
                World.TryGetPlayback(out _);
                while (World.Poll(out WorldEvent heard))
                    if (heard.Is(Sample.Events.TookDamage, out var hit) && !hit.Tags.Contains(Sample.Tags.LastTag))
                        polled++;
            }));
            Expect(called > 1000 && polled > 100 && asked > 100 && undone > 100);
        }

        public void AServerAndAClientMakeNone()
        {
            using var connection = new Connection(World);
            Client client = connection.Client;
            connection.Server.Control(Hero, Connection.Player);
            client.World.OnNotice(Sample.Events.TookDamage, (_, _) => called++);
            Same(0L, BytesMadeBy(_ =>
            {
                connection.Play(Frame, 1);
                World.SetAttribute(Foe, Sample.Attributes.Hp, 100);
                if (client.Time > Flicks.Zero) client.World.Cast(client.GetUnit(7), Sample.Skills.Jab);
            }));
            Expect(called > 50);
        }

        /// <summary>The first frames are left out, as the runtime sets types up in them.</summary>
        private static long BytesMadeBy(Action<int> playFrame)
        {
            for (int frame = 0; frame < 200; frame++) playFrame(frame);
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int frame = 0; frame < Frames; frame++) playFrame(frame);
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
    }
}
