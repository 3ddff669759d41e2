# Ten receiver classes at a site that caches six. Fixed by the flag that the finding names.
ITEMS = (1..10).map { |price| Class.new { class_eval "def price = #{price}" }.new } * 100

def total(items)
  items.sum { |item| item.price } # finding
end

Java::Rounds.serve { total(ITEMS) }
