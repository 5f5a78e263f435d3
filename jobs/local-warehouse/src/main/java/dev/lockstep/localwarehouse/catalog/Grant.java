package dev.lockstep.localwarehouse.catalog;

/** The privilege is spelled as in GRANT, in upper case. */
public record Grant(String grantee, String privilege) {
    public static final String ALL = "ALL PRIVILEGES";

    public boolean gives(Principal principal, String wanted) {
        return principal.is(grantee)
                && (privilege.equals(wanted) || (privilege.equals(ALL) && !wanted.equals("MANAGE")));
    }
}
