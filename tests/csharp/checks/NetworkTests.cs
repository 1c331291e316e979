using System;
using Cantrip;

namespace Checks
{
    internal sealed class NetworkTests : Duel
    {
        public void AClientsCastLandsOnTheServer()
        {
            using var connection = new Connection(World);
            (Server server, Client client) = (connection.Server, connection.Client);
            Same(null, client.Time);
            Same(Result.Ok, server.SetLatency(Connection.Player, Frame));
            Same(Result.Ok, server.Control(Hero, Connection.Player));
            Same(Result.Ok, server.Withhold(Sample.Events.DealtDamage));
            connection.Play(Frame, 1);
            Same(Connection.Player, connection.LastPeer);
            UnitHandle hero = client.GetUnit(7), foe = client.GetUnit(8);
            Expect(client.Controls(hero) && !client.Controls(foe) && client.GetKey(foe) == 8);
            Expect(client.Time is not null);

            string log = "";
            client.World.OnNotice(Sample.Events.TookDamage, (_, hit) => log += hit.Amount);
            client.World.OnNotice(Sample.Events.DealtDamage, _ => log += "withheld");
            Same(Result.Ok, client.World.Cast(hero, Sample.Skills.Jab));
            connection.Play(Frame, 60);
            Expect(log == "10" && FoeHp == 90 && client.World.GetAttribute(foe, Sample.Attributes.Hp) == 90);
        }

        public void BadMessagesAreResults()
        {
            using var connection = new Connection(World);
            byte[] junk = { 1, 2, 3 };
            Same(Result.ErrorData, connection.Server.Receive(Connection.Player, junk));
            Expect(connection.Client.Receive(default) < Result.Ok);
            Same(Result.Ok, connection.Server.Disconnect(Connection.Player));
            Same(Result.ErrorArgument, connection.Server.Receive(Connection.Player, junk));
            Fails(Result.ErrorArgument, () => connection.Server.Connect(Connection.Player + 1));
        }

        public void AWorldHasOneLinkAndTakesItAlong()
        {
            using var first = new Connection(World);
            Fails(Result.ErrorArgument, () => new Client(World, (_, _) => { }).Dispose());
            first.Server.Dispose();
            Throws<ObjectDisposedException>(() => first.Server.Flush());
            using var second = new Connection(World);
            first.Server.Dispose();
            second.Play(Frame, 1);
            Expect(second.Client.GetUnit(7) != UnitHandle.None);
            World.Dispose();
            Throws<ObjectDisposedException>(() => second.Server.Flush());
        }

        public void ASenderMayThrowOrDispose()
        {
            Client? client = null;
            client = new Client(World, (_, _) =>
            {
                client!.Dispose();
                throw new TimeoutException();
            });
            client.Connect();
            Throws<TimeoutException>(() => client.Flush());
            Same(Result.Ok, World.Spawn(Sample.Units.Hero, default, out _));
        }
    }
}
