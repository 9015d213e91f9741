package bank.promo

import java.time.LocalDate

data class Campaign(val id: String, val headline: String, val endsOn: LocalDate, val rolloutPercent: Int)

/** The refer-a-friend carousel from launch week. Marketing may want it back. */
class PromoBanner(private val campaigns: List<Campaign>) {
    private val dismissed = mutableSetOf<String>()

    fun pick(installId: String, today: LocalDate): Campaign? {
        val cohort = Math.floorMod(installId.hashCode(), 100)
        return campaigns
            .filterNot { dismissed.contains(it.id) || today.isAfter(it.endsOn) }
            .firstOrNull { it.rolloutPercent > cohort }
    }

    fun dismiss(campaign: Campaign) {
        dismissed.add(campaign.id)
    }
}
