import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Swaps the class Greeting for the file args[1], in the JVM that listens on the loopback port args[0]. */
public class Debugger {
    public static void main(String[] args) throws Exception {
        AttachingConnector socket = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(connector -> connector.name().equals("com.sun.jdi.SocketAttach"))
                .findAny()
                .orElseThrow();
        Map<String, Connector.Argument> address = socket.defaultArguments();
        address.get("hostname").setValue("127.0.0.1");
        address.get("port").setValue(args[0]);
        VirtualMachine target = socket.attach(address);
        target.redefineClasses(Map.of(target.classesByName("Greeting").get(0), Files.readAllBytes(Path.of(args[1]))));
        target.dispose();
    }
}
