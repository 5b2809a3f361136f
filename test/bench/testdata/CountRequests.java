import com.sun.tools.attach.VirtualMachine;
import javax.management.ObjectName;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Prints how many requests from clients the Kafka processes with these IDs have served. */
public class CountRequests {
    public static void main(String[] pids) throws Exception {
        long total = 0;
        for (String pid : pids) {
            var url = new JMXServiceURL(VirtualMachine.attach(pid).startLocalManagementAgent());
            try (var connector = JMXConnectorFactory.connect(url)) {
                var beans = connector.getMBeanServerConnection();
                for (var name : beans.queryNames(new ObjectName("kafka.network:type=RequestMetrics,name=RequestsPerSec,*"), null)) {
                    // Fetch counts replication as well; a client's fetches are also under FetchConsumer.
                    if (!name.getKeyProperty("request").matches("Fetch|FetchFollower|BrokerHeartbeat")) {
                        total += (Long) beans.getAttribute(name, "Count");
                    }
                }
            }
        }
        System.out.print(total);
    }
}
